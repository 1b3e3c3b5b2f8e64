import configparser
import unittest
from pathlib import Path


class ConfigTest(unittest.TestCase):
    def test_the_sections_of_a_file_have_the_same_keys_and_no_empty_value(self):
        for path in Path(__file__).with_name("config").glob("*.ini"):
            config = configparser.ConfigParser()
            config.read(path, encoding="utf-8")
            keys = set(config[config.sections()[0]])
            for name in config.sections():
                with self.subTest(file=path.name, section=name):
                    self.assertEqual(set(config[name]), keys)
                    self.assertTrue(all(config[name].values()))
