namespace {
__constant__ char target;
}
__constant__ double first;
__constant__ const void *pointer = &target;
__constant__ char last;
