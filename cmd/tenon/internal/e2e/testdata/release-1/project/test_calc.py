import unittest, calc
class T(unittest.TestCase):
    def test_add(self): assert calc.add(1, 2) == 3
