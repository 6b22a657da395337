template <class T> __constant__ T table[4];
__constant__ int kept;
int size() { return sizeof(table<double>); }
template <int N> __global__ void never(double *out) { *out = table<double>[N]; }
