from larder.catalog import products, search, tills
from tests.support import LarderTest


class CatalogTest(LarderTest):
    def test_describe(self):
        self.assertIn("gluten", products.describe("P1"))

    def test_search(self):
        self.assertEqual([product.sku for product in search.matches("FLOUR plain")], ["P1"])

    def test_till_prices_include_vat(self):
        tills.export()
        self.assertIn("P2,LEMONADE,1199", (self.home / "var/out/prices.csv").read_text())
