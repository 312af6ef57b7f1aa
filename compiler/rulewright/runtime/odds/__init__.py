"""Exact odds. The compiler stages each rule that rolls as a program, which goes through every throw at once.

`questions` is what a program calls on, `loops` orders the stages of its loops, `chains` solves those that may go round
again, `asking` is the way in, and `answers` is what the caller gets.
"""
