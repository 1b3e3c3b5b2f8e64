"""The back office of Larder Wholesale."""
