static __constant__ float gain[100];
