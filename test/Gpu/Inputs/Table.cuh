static __constant__ int Table[4];

/// Fills the other unit's Table with sevens, and returns what a kernel there
/// then reads.
int uploadElsewhere();
