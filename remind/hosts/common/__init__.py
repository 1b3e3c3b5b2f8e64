"""The interface that every host implements, and the parts that several hosts share."""
