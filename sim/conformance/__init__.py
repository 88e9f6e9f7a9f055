"""What every game must do, checked by playing it at random, both uncompiled and compiled with bounds checks."""
