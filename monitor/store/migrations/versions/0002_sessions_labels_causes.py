"""Results by agent and id, one queue of deferred scores, and sessions, labels and causes."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_SERIES_KEY = ("agent", "dimension", "label", "minute", "version", "model", "fingerprint", "value")


def upgrade() -> None:
    _widen_results()
    _add_labels_to_series()
    _merge_queues()
    _add_sessions()
    _add_causes()
    _add_case_members_and_writes()
    _date_explanations()
    _add_passages()
    _add_tombstones()
    _add_search_index()
    _add_decisions()
    _add_queued_runs()


def _widen_results() -> None:
    conn = op.get_bind()
    is_sqlite = conn.dialect.name == "sqlite"
    # SQLite copies the table, which would forget the highest `seq` if its row has been erased.
    highest = "SELECT seq FROM sqlite_sequence WHERE name = 'results'"
    last_seq = conn.scalar(sa.text(highest)) if is_sqlite else None
    with op.batch_alter_table("results", table_kwargs={"sqlite_autoincrement": True}) as results:
        results.add_column(sa.Column("ending", sa.Text()))
        results.add_column(sa.Column("labels", sa.Text()))
        results.add_column(sa.Column("ended", sa.Double()))
        results.add_column(sa.Column("usage", sa.Text()))
        results.add_column(sa.Column("provisional", sa.Text()))
        results.drop_constraint("uq_results_id", type_="unique")
        results.create_unique_constraint("uq_results_id_agent", ["id", "agent"])
    if last_seq is not None:
        op.execute("DELETE FROM sqlite_sequence WHERE name = 'results'")
        op.execute(f"INSERT INTO sqlite_sequence (name, seq) VALUES ('results', {int(last_seq)})")
    op.add_column("texts", sa.Column("chance", sa.Double()))


def _add_labels_to_series() -> None:
    for name in ("rollups", "hourly_rollups"):
        with op.batch_alter_table(name) as table:
            table.drop_constraint(f"pk_{name}", type_="primary")
            for column in ("label", "value"):
                table.add_column(sa.Column(column, sa.Text(), nullable=False, server_default=""))
            table.create_primary_key(f"pk_{name}", list(_SERIES_KEY))


def _merge_queues() -> None:
    op.create_table(
        "deferred_jobs",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("queue", "key", "agent", "lane")),
        sa.Column("priority", sa.Double(), nullable=False),
        sa.Column("payload", sa.Text()),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("queued_at", sa.Double(), nullable=False, index=True),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("leased", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("queue", "key", "agent", name="pk_deferred_jobs"),
        sa.Index("ix_deferred_jobs_queue_lane_priority", "queue", "lane", "priority"),
    )
    into = (
        "INSERT INTO deferred_jobs "
        "(queue, key, agent, lane, priority, payload, failures, queued_at, due_at, leased)"
    )
    op.execute(
        f"{into} SELECT 'judge', result_id, agent, "
        "CASE WHEN uniform IS NULL THEN 'suspect' ELSE 'uniform' END, "
        "COALESCE(uniform, suspect, 0), NULL, failures, queued_at, due_at, leased "
        "FROM judge_queue JOIN results ON results.id = judge_queue.result_id"
    )
    build = "json_" if op.get_bind().dialect.name == "sqlite" else "json_build_"
    payload = f"{build}object('feedback', {build}array(score, comment))"
    op.execute(
        f"{into} SELECT 'feedback', key, '', 'uniform', 0, "
        f"CAST({payload} AS TEXT), 0, received_at, 0, false FROM early_feedback"
    )
    op.drop_table("judge_queue")
    op.drop_table("early_feedback")
    with op.batch_alter_table("judge_ledger") as ledger:
        ledger.drop_column("first_offer")
        ledger.drop_column("paced_to")


def _add_sessions() -> None:
    texts = ("version", "model", "outcomes", "scores", "turn_scores")
    op.create_table(
        "sessions",
        sa.Column("session_id", sa.Text(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("started", sa.Double(), nullable=False),
        sa.Column("last_turn", sa.Double(), nullable=False, index=True),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("turns", "text_size")),
        sa.Column("closes_at", sa.Double(), index=True),
        sa.Column("changed_at", sa.Double(), nullable=False, index=True),
        sa.Column("ending", sa.Text()),
        sa.Column("overall", sa.Double()),
        sa.Column("counted_as", sa.Text()),
        *(sa.Column(name, sa.Boolean(), nullable=False) for name in ("passed", "has_evidence")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in texts),
        sa.PrimaryKeyConstraint("session_id", "agent", name="pk_sessions"),
        sa.Index("ix_sessions_agent_last_turn", "agent", "last_turn"),
    )
    op.execute(
        "CREATE INDEX ix_sessions_worst_first "
        "ON sessions (passed, coalesce(overall, 2), last_turn DESC, agent, version)"
    )
    op.execute(
        "CREATE INDEX ix_sessions_with_errors "
        "ON sessions (passed, coalesce(overall, 2), last_turn DESC) WHERE outcomes LIKE '%=e|%'"
    )
    # They are listed and take outcomes, but stay closed and unscored unless they resume.
    op.execute(
        "INSERT INTO sessions (session_id, agent, started, last_turn, turns, changed_at, overall, "
        "passed, has_evidence, version, model, outcomes, scores, turn_scores, text_size) "
        "SELECT session_id, agent, MIN(time), MAX(time), COUNT(*), MAX(stored_at), MIN(overall), "
        "true, true, MAX(version), MAX(model), '|', '{}', '{}', "
        "COALESCE(SUM((SELECT LENGTH(interaction) FROM texts WHERE texts.seq = results.seq)), 0) "
        "FROM results WHERE session_id IS NOT NULL GROUP BY session_id, agent"
    )
    op.execute(  # the worst turn stands for them all
        "UPDATE sessions SET (passed, outcomes, turn_scores) = (SELECT passed, outcomes, scores "
        "FROM results WHERE results.session_id = sessions.session_id "
        "AND results.agent || '' = sessions.agent ORDER BY passed, overall LIMIT 1)"
    )
    op.create_table(
        "held_texts",
        sa.Column("seq", sa.BigInteger(), nullable=False, autoincrement=False),
        *(sa.Column(n, sa.Text(), nullable=False) for n in ("session_id", "agent", "interaction")),
        sa.Column("held_at", sa.Double(), nullable=False, index=True),
        sa.PrimaryKeyConstraint("seq", name="pk_held_texts"),
        sa.Index("ix_held_texts_session_id_agent", "session_id", "agent"),
    )
    op.create_table(
        "outcome_names",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("last_used", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_outcome_names"),
    )


def _add_causes() -> None:
    names = ("id", "agent", "dimension", "tool", "status")
    times = ("first_seen", "last_seen", "updated_at")
    op.create_table(
        "causes",
        *(sa.Column(name, sa.Text(), nullable=False) for name in names),
        sa.Column("summary", sa.Text()),
        *(sa.Column(name, sa.Double()) for name in ("decided_at", "reopened_at")),
        sa.Column("occurrences", sa.BigInteger(), nullable=False),
        *(sa.Column(name, sa.Double(), nullable=False) for name in times),
        sa.PrimaryKeyConstraint("id", name="pk_causes"),
    )
    op.create_table(
        "cause_hours",
        sa.Column("hour", sa.BigInteger(), nullable=False),
        sa.Column("cause_id", sa.Text(), nullable=False),
        sa.Column("occurrences", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("hour", "cause_id", name="pk_cause_hours"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "case_causes",
        sa.Column("cause_id", sa.Text(), nullable=False),
        sa.Column("case_id", sa.Text(), nullable=False, index=True),
        sa.Column("ignored", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("cause_id", "case_id", name="pk_case_causes"),
        sqlite_with_rowid=False,
    )
    op.add_column("alerts", sa.Column("causes", sa.Text()))


def _date_explanations() -> None:
    op.add_column("results", sa.Column("explained_at", sa.Double()))
    op.execute("UPDATE results SET explained_at = stored_at")
    present = sa.text("explained_at IS NOT NULL")
    op.create_index(
        "ix_results_explained_at",
        "results",
        ["explained_at"],
        sqlite_where=present,
        postgresql_where=present,
    )


def _add_passages() -> None:
    op.create_table(
        "passages",
        sa.Column("digest", sa.BigInteger(), nullable=False, autoincrement=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_passages"),
    )
    op.create_table(
        "passage_uses",
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("digest", sa.BigInteger(), nullable=False, index=True),
        sa.PrimaryKeyConstraint("seq", "place", name="pk_passage_uses"),
        sqlite_with_rowid=False,
    )


def _add_decisions() -> None:
    names = ("kind", "subject", "action", "person", "comment")
    op.create_table(
        "decisions",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in names),
        sa.Column("decided_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_decisions"),
        sa.Index("ix_decisions_kind_subject", "kind", "subject"),
    )
    op.add_column(
        "cases", sa.Column("edited", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    # Whether a reviewer wrote these corrections was not recorded, so they are all kept.
    op.execute("UPDATE cases SET edited = true WHERE correction <> '[null,null]'")


def _add_search_index() -> None:
    row_id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.drop_table("result_blocks")
    op.create_table(
        "unindexed",
        sa.Column("seq", row_id, nullable=False, autoincrement=False),
        sa.Column("time", sa.Double(), nullable=False),
        *(sa.Column(name, sa.Text()) for name in ("attributes", "words")),
        sa.PrimaryKeyConstraint("seq", name="pk_unindexed"),
    )
    op.create_table(
        "postings",
        sa.Column("bucket", row_id, nullable=False, autoincrement=False),
        sa.Column("terms", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("bucket", name="pk_postings"),
    )
    op.create_table(
        "index_blocks",
        sa.Column("first_seq", row_id, nullable=False, autoincrement=False),
        *(sa.Column(name, sa.Double(), nullable=False) for name in ("earliest", "latest")),
        sa.PrimaryKeyConstraint("first_seq", name="pk_index_blocks"),
    )
    op.execute("INSERT INTO unindexed (seq, time) SELECT seq, time FROM results")


def _add_tombstones() -> None:
    op.create_table(
        "tombstones",
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("erased_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest", "agent", name="pk_tombstones"),
    )


def _add_case_members_and_writes() -> None:
    names = ("result_id", "agent", "case_id", "question")
    op.create_table(
        "case_members",
        *(sa.Column(name, sa.Text(), nullable=False) for name in names),
        sa.Column("seen_at", sa.Double(), nullable=False),
        *(sa.Column(name, sa.Text()) for name in ("trace_id", "session_id", "comments")),
        sa.PrimaryKeyConstraint("result_id", "agent", name="pk_case_members"),
        sa.Index("ix_case_members_case_id", "case_id"),
    )
    op.create_index("ix_cases_result_id", "cases", ["result_id"])
    op.create_table(
        "seen_writes",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("agent", "tool")),
        sa.PrimaryKeyConstraint("agent", "tool", name="pk_seen_writes"),
    )


def _add_queued_runs() -> None:
    op.create_table(
        "queued_runs",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("trace_id", "agent", "id")),
        *(sa.Column(name, sa.Text()) for name in ("session_id", "failed_root")),
        *(sa.Column(name, sa.Double(), nullable=False) for name in ("start", "queued_at")),
        sa.PrimaryKeyConstraint("trace_id", "agent", "id", name="pk_queued_runs"),
    )
