"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "alerts",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("dimension", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("began", sa.BigInteger(), nullable=False),
        sa.Column("started", sa.BigInteger(), nullable=False),
        sa.Column("ended", sa.BigInteger(), nullable=True),
        sa.Column("ending", sa.Text(), nullable=True),
        sa.Column("baseline", sa.Double(), nullable=False),
        sa.Column("mean", sa.Double(), nullable=False),
        sa.Column("scored", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("model", sa.Text(), nullable=True),
        sa.Column("baseline_sums", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_alerts")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_alerts_agent_dimension"), "alerts", ["agent", "dimension"], unique=False
    )
    op.create_index(op.f("ix_alerts_ended"), "alerts", ["ended"], unique=False)
    op.create_table(
        "cases",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("occurrences", sa.BigInteger(), nullable=False),
        sa.Column("recurred", sa.BigInteger(), nullable=False),
        sa.Column("first_seen", sa.Double(), nullable=False),
        sa.Column("last_seen", sa.Double(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.Column("accepted_at", sa.Double(), nullable=True),
        sa.Column("head_key", sa.BigInteger(), nullable=False),
        sa.Column("tail_key", sa.BigInteger(), nullable=False),
        sa.Column("gist", sa.Text(), nullable=False),
        sa.Column("result_id", sa.Text(), nullable=False),
        sa.Column("trace_id", sa.Text(), nullable=True),
        sa.Column("session_id", sa.Text(), nullable=True),
        sa.Column("correction", sa.Text(), nullable=False),
        sa.Column("failures", sa.Text(), nullable=False),
        sa.Column("interaction", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_cases")),
    )
    op.create_index(
        op.f("ix_cases_head_key_first_seen"), "cases", ["head_key", "first_seen"], unique=False
    )
    op.create_index(
        op.f("ix_cases_status_updated_at"), "cases", ["status", "updated_at"], unique=False
    )
    op.create_index(
        op.f("ix_cases_tail_key_first_seen"), "cases", ["tail_key", "first_seen"], unique=False
    )
    op.create_table(
        "early_feedback",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("score", sa.Double(), nullable=False),
        sa.Column("comment", sa.Text(), nullable=False),
        sa.Column("received_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_early_feedback")),
    )
    op.create_index(
        op.f("ix_early_feedback_received_at"), "early_feedback", ["received_at"], unique=False
    )
    op.create_table(
        "failures",
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("dimension", sa.Text(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("score", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("seq", "dimension", name=op.f("pk_failures")),
    )
    op.create_index(
        op.f("ix_failures_dimension_time"), "failures", ["dimension", "time"], unique=False
    )
    op.create_table(
        "hourly_rollups",
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("dimension", sa.Text(), nullable=False),
        sa.Column("minute", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("scored", sa.BigInteger(), nullable=False),
        sa.Column("total", sa.Double(), nullable=False),
        sa.Column("squares", sa.Double(), nullable=False),
        sa.Column("failed", sa.BigInteger(), nullable=False),
        sa.Column("skipped", sa.BigInteger(), nullable=False),
        sa.Column("errors", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint(
            "agent",
            "dimension",
            "minute",
            "version",
            "model",
            "fingerprint",
            name=op.f("pk_hourly_rollups"),
        ),
    )
    op.create_index(op.f("ix_hourly_rollups_minute"), "hourly_rollups", ["minute"], unique=False)
    op.create_table(
        "judge_ledger",
        sa.Column("minute", sa.BigInteger(), nullable=False),
        sa.Column("lane", sa.Text(), nullable=False),
        sa.Column("offered", sa.BigInteger(), nullable=False),
        sa.Column("calls", sa.BigInteger(), nullable=False),
        sa.Column("paid_calls", sa.BigInteger(), nullable=False),
        sa.Column("spend", sa.Double(), nullable=False),
        sa.Column("reserved", sa.Double(), nullable=False),
        sa.Column("first_offer", sa.Double(), nullable=True),
        sa.Column("last_offer", sa.Double(), nullable=True),
        sa.Column("dearest_call", sa.Double(), nullable=True),
        sa.Column("paced_to", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("minute", "lane", name=op.f("pk_judge_ledger")),
    )
    op.create_table(
        "judge_queue",
        sa.Column("result_id", sa.Text(), nullable=False),
        sa.Column("queued_at", sa.Double(), nullable=False),
        sa.Column("uniform", sa.Double(), nullable=True),
        sa.Column("suspect", sa.Double(), nullable=True),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("leased", sa.Boolean(), nullable=False),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("result_id", name=op.f("pk_judge_queue")),
    )
    op.create_index(op.f("ix_judge_queue_queued_at"), "judge_queue", ["queued_at"], unique=False)
    op.create_index(op.f("ix_judge_queue_suspect"), "judge_queue", ["suspect"], unique=False)
    op.create_index(op.f("ix_judge_queue_uniform"), "judge_queue", ["uniform"], unique=False)
    op.create_table(
        "rating_batches",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("strategy", sa.Text(), nullable=False),
        sa.Column("uniform", sa.Boolean(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("scales", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rating_batches")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "rating_items",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("batch_id", sa.BigInteger(), nullable=False),
        sa.Column("result_id", sa.Text(), nullable=False),
        sa.Column("trace_id", sa.Text(), nullable=True),
        sa.Column("session_id", sa.Text(), nullable=True),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("chosen_for", sa.Text(), nullable=False),
        sa.Column("scores", sa.Text(), nullable=False),
        sa.Column("interaction", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rating_items")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_rating_items_batch_id"), "rating_items", ["batch_id"], unique=False)
    op.create_table(
        "rating_tasks",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("batch_id", sa.BigInteger(), nullable=False),
        sa.Column("item_id", sa.BigInteger(), nullable=False),
        sa.Column("rater", sa.Text(), nullable=True),
        sa.Column("started_at", sa.Double(), nullable=True),
        sa.Column("completed_at", sa.Double(), nullable=True),
        sa.Column("rating", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_rating_tasks")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_rating_tasks_batch_id"), "rating_tasks", ["batch_id"], unique=False)
    op.create_index(op.f("ix_rating_tasks_item_id"), "rating_tasks", ["item_id"], unique=False)
    op.create_table(
        "result_blocks",
        sa.Column("block", sa.BigInteger(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("outcomes", sa.Text(), nullable=False),
        sa.Column("earliest", sa.Double(), nullable=False),
        sa.Column("latest", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint(
            "block", "agent", "version", "outcomes", name=op.f("pk_result_blocks")
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "results",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column(
            "id", sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), nullable=False
        ),
        sa.Column("other_trace_id", sa.Text(), nullable=True),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("stored_at", sa.Double(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("session_id", sa.Text(), nullable=True),
        sa.Column("overall", sa.Double(), nullable=True),
        sa.Column("passed", sa.Boolean(), nullable=False),
        sa.Column("outcomes", sa.Text(), nullable=False),
        sa.Column("scores", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_results")),
        sa.UniqueConstraint("id", name=op.f("uq_results_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_results_agent_time"), "results", ["agent", "time"], unique=False)
    op.create_index(
        op.f("ix_results_other_trace_id"),
        "results",
        ["other_trace_id"],
        unique=False,
        sqlite_where=sa.text("other_trace_id IS NOT NULL"),
        postgresql_where=sa.text("other_trace_id IS NOT NULL"),
    )
    op.create_index(
        op.f("ix_results_session_id"),
        "results",
        ["session_id"],
        unique=False,
        sqlite_where=sa.text("session_id IS NOT NULL"),
        postgresql_where=sa.text("session_id IS NOT NULL"),
    )
    op.create_index(op.f("ix_results_time"), "results", ["time"], unique=False)
    op.create_table(
        "rollups",
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("dimension", sa.Text(), nullable=False),
        sa.Column("minute", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("scored", sa.BigInteger(), nullable=False),
        sa.Column("total", sa.Double(), nullable=False),
        sa.Column("squares", sa.Double(), nullable=False),
        sa.Column("failed", sa.BigInteger(), nullable=False),
        sa.Column("skipped", sa.BigInteger(), nullable=False),
        sa.Column("errors", sa.BigInteger(), nullable=False),
        sa.Column("changed", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint(
            "agent",
            "dimension",
            "minute",
            "version",
            "model",
            "fingerprint",
            name=op.f("pk_rollups"),
        ),
    )
    op.create_index(op.f("ix_rollups_changed"), "rollups", ["changed"], unique=False)
    op.create_index(op.f("ix_rollups_minute"), "rollups", ["minute"], unique=False)
    op.create_table(
        "settings",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_settings")),
    )
    op.create_table(
        "texts",
        sa.Column(
            "seq",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("interaction", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_texts")),
    )
    op.create_table(
        "unscored",
        sa.Column("trace_id", sa.Text(), nullable=False),
        sa.Column("time", sa.Double(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("trace_id", name=op.f("pk_unscored")),
    )
    op.create_index(op.f("ix_unscored_time"), "unscored", ["time"], unique=False)
