"""The interface that every host agent implements, and the parts that several host agents share."""
