static __constant__ float curve[2400] = {1};
