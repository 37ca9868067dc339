from rates import RATE


def tax(x): return RATE * x
