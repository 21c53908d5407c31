"""What can be done on the screen. Each job is a coroutine that shows pages until it is over."""
