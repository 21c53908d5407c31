"""Works out which control of a device is which control of the standard pad."""
