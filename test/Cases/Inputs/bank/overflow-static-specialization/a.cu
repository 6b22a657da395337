inline __constant__ double both[5000];
template <class T> static __constant__ T table[3];
template <> __constant__ double table<double>[3] = {};
__constant__ char odd[5];
__constant__ char three[3];
static __constant__ char seven[7];
