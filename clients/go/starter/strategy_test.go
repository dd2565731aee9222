package main

import (
	"testing"

	"euchre.invalid/euchre"
)

func TestOrdersUpOnABowerAndTwoMoreTrumps(t *testing.T) {
	for hand, want := range map[string]euchre.Action{
		"Jd Ah 10h 9c 9s": euchre.OrderUp(),
		"Qh Ah 10h 9c 9s": euchre.Pass(),
	} {
		turn := &euchre.Turn{
			Rules:        euchre.StandardRules(),
			Seat:         1,
			Dealer:       0,
			Maker:        euchre.NoSeat,
			Phase:        euchre.PhaseFirstRound,
			Hand:         euchre.MustParseCards(hand),
			Upcard:       euchre.MustParseCard("9h"),
			LegalActions: []euchre.Action{euchre.Pass(), euchre.OrderUp(), euchre.OrderUpAlone()},
		}
		if got := decide(turn); got != want {
			t.Errorf("with %s it chose to %v, but should %v", hand, got, want)
		}
	}
}
