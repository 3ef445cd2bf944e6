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

export const markup = '<img src=x onerror="document.body.dataset.ran=1"><script>document.body.dataset.ran=1</script><b id="bold">bold</b>';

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
};
