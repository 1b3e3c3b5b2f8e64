import json


def test_the_system_prompt_and_the_tools_stay_under_10000_characters(drive, server):
    drive().turn("Done.")
    request = server.requests[0]
    assert len(json.dumps([request["system"], request["tools"]], ensure_ascii=False)) < 10_000
