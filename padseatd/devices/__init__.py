"""Finds input devices (`hardware`), tells what they are (`recognition`), and works out how to
read them (`layouts`).
"""
