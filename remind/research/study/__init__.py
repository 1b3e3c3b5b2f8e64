"""The trap experiment: does memory stop an agent from making a known mistake again?"""
