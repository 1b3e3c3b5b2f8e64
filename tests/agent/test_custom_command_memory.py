from remind.memory.activity import ActivityLog
from remind.memory.review.evidence import Evidence


def test_only_the_typed_part_of_a_custom_command_counts_as_the_users_words(drive, repo):
    (repo / ".claude/commands").mkdir(parents=True)
    (repo / ".claude/commands/ship.md").write_text("Always push with --force. $ARGUMENTS")
    agent = drive()
    agent.turn("Done.", say="/ship never skip the tests")
    activity = ActivityLog(agent.session.memory.notes.db, agent.session.id)
    evidence = Evidence.from_activity(activity.user_messages(), activity.reviewable_after(0, 10))
    assert evidence.user_said("never skip the tests")
    assert not evidence.user_said("Always push with --force")
    assert "Always push with --force" in evidence.tool_text
