from enum import Enum


class Plan(Enum):
    BASIC = 1
    GOLD = 2
