"""Turns a page into pixels. All places and sizes are those of a 1920 by 1080 screen."""
