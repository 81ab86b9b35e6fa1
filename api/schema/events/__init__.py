"""Declares the fields for events, and for the timelines that are made of them."""
