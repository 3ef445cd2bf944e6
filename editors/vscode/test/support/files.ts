export const cart = `class Cart:
    def add(self, price):
        self.items.append(price)

    def size(self):
        return len(self.items)

    def total(self):
        return sum(self.items)
`;

/** A formatter would change every line of it. */
export const prices = `{
"apple":1,
"fig":2,
"kiwi":3,
"pear":4
}
`;

export const poem = 'one\ntwo\nthree\nfour\nfive\n';

export const markup =
  '<img src=x onerror="document.body.dataset.ran=1"><script>document.body.dataset.ran=1</script><b id="bold">bold</b>';

export const files = {
  'shop/cart.py': cart,
  'shop/prices.json': prices,
  'shop/stock.json': prices,
  'shop/broken.json': '{ "a": 1 "b": 2 }\n',
  'shop/amend.txt': poem,
  'shop/conflict.txt': poem,
  'shop/verify.c': poem,
  'shop/rewind.txt': poem,
  'shop/markup.html': `${markup}\n`,
  'shop/check.sh': `! grep -n WRONG verify.c /dev/null | sed 's/:WRONG/: error: a wrong word/' | grep .\n`,
  // It prints, then waits for as long as it is left to.
  'shop/slow.sh': 'echo "still going"\nexec sleep 3600\n',
  'blog/post.txt': poem,
  'blog/check.sh': 'echo checked\n',
};

export const bill = `"""Splitting a bill."""


def split(total: int, people: int) -> list[int]:
    """Divide a total as evenly as possible."""
    share = total // people
    return [share] * people


def dollars(cents: int) -> str:
    return f"\${cents // 100}.{cents % 100:02}"
`;

export const billTests = `import unittest

from bill import dollars, split


class BillTest(unittest.TestCase):
    def test_even_split(self):
        self.assertEqual(split(900, 3), [300] * 3)

    def test_dollars(self):
        self.assertEqual(dollars(1205), "$12.05")
`;

export const twelve = Array.from({ length: 12 }, (_, at) => `line ${at + 1}.\n`).join('');

/** A project with real tests, and a text file for each of these names. */
export function pythonShop(...names: string[]): Record<string, string> {
  return {
    'shop/bill.py': bill,
    'shop/test_bill.py': billTests,
    'shop/.gitignore': '__pycache__\n',
    'blog/post.txt': poem,
    ...Object.fromEntries(names.map((name) => [`shop/${name}`, twelve])),
  };
}
