import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from larder.catalog import products
from larder.core import store
from larder.core.records import Account


class LarderTest(unittest.TestCase):
    """Runs in a temporary home with two accounts and three products."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name)
        patch = mock.patch.dict(os.environ, LARDER_HOME=folder.name)
        patch.start()
        self.addCleanup(patch.stop)
        store.save("accounts", [Account("CAFE01", "Corner Cafe", "Otley"), Account("DELI01", "The Deli", "Leeds")])
        products.create("P1", "Plain flour", 1200, shelf="B02", allergens=["gluten"])
        products.create("P2", "Lemonade", 999, vat="standard", shelf="A07")
        products.create("P3", "Butter", 450, shelf="E01", allergens=["milk"])
