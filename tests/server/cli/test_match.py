import pytest

PAIR = ["house:novice", "house:random"]


@pytest.mark.parametrize(
    ("args", "line"),
    [
        (PAIR[:1], "need 2 bots, not 1"),
        ([*PAIR, "house:expert"], "--rules three-handed"),
        ([*PAIR, "--set", "players=3"], "need 3 bots, not 2"),
        ([*PAIR, "--rules", "clasic"], "did you mean classic"),
        ([*PAIR, "--set", "target"], "KEY=VALUE"),
        ([*PAIR, "--set", "target=ten"], "target must be a whole number"),
        ([*PAIR, "--set", "joker=1"], "true or false"),
        ([*PAIR, "--games", "0"], "--games"),
        ([*PAIR, "--allowance", "nan"], "--allowance must be from"),
        ([*PAIR, "--bank", "-1"], "--bank must be from"),
        ([*PAIR, "--seed", ""], "--seed is empty"),
        (["house:nobody", "house:novice"], "no house bot"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_the_last_log_alone(run_euchre, tmp_path, args, line):
    log = tmp_path / "log"
    log.write_text("\n")
    ran = run_euchre("match", *args, "--log", log)
    assert ran.status != 0
    assert line in ran.err
    assert (ran.out, ran.err.count("\n"), log.read_text()) == ("", 1, "\n")
