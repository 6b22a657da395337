#error unknown platform
