import tracemalloc

from remind.core.files import read_text


def test_a_high_size_limit_costs_no_memory_for_a_small_file(tmp_path):
    (tmp_path / "small").write_text("text")
    tracemalloc.start()
    text = read_text(tmp_path / "small", limit=500_000_000)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert text == "text" and peak < 50_000_000
