// Clang's own CUDA header includes this one of cuRAND's, which a toolkit need
// not have.

#include <stdlib.h>
#include <string.h>
