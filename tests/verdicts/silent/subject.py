from fractions import Fraction


def forgot_return(x): x**3
def matches(x): return []
def near_one(x): return Fraction(10**20 + x, 10**20)
def some(x): return [x] if x > 0 else []
