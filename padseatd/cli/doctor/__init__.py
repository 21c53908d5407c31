"""`padseatctl doctor`. It reads sysfs, /proc and udev's records, and opens no device."""
