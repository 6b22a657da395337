// A damped wave on a line of cells, each made of one of several materials.
#pragma once

constexpr int Cells = 1 << 16;
constexpr int BlockSize = 256;
constexpr int Materials = 64;
constexpr int Steps = 2000;
constexpr int Taps = 5;
constexpr int PulseSamples = 5000;

void setStencil(const float (&weights)[Steps][Taps]);
void setPulse(const float (&samples)[PulseSamples]);
void setDecay(const float (&factors)[Materials]);

void inject(float *field, int step);
void convolve(float *next, const float *field, int step);
void damp(float *field, const float *next, const unsigned char *material);
