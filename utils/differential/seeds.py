"""The options by which each differential check picks its seeds."""

import argparse


def seed_parser(description: str | None, generated: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, required=True, help=f"how many {generated}")
    return parser


def seeds(args: argparse.Namespace) -> range:
    return range(args.first, args.first + args.count)
