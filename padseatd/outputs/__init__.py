"""What a seat has besides frames: its virtual pad's life, rumble, and streams' bookkeeping."""
