inline __constant__ double both[5000];
