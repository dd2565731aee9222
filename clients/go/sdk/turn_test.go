package euchre

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	"euchre.invalid/euchre/internal/pb"
)

type sample struct {
	Turn    json.RawMessage
	message *pb.Turn
	Answers struct {
		Side        int
		Partner     *int
		LegalCards  []Card `json:"legal_cards"`
		Led         Suit
		Winning     *PlayedCard
		UpcardTaken bool `json:"upcard_taken"`
		Played      []PlayedCard
		Unseen      []Card
		Trumps      []struct {
			Suit  Suit
			Cards []Card
		}
		Cards []struct {
			Card     Card
			Text     string
			SuitOf   Suit `json:"suit_of"`
			Strength int
			WouldWin bool `json:"would_win"`
		}
		Seats []struct {
			Seat   int
			IsAlly bool `json:"is_ally"`
			Voids  []Suit
		}
	}
}

func readSamples(t testing.TB) (samples []sample) {
	if err := json.Unmarshal(must(os.ReadFile("../../samples.json")), &samples); err != nil || len(samples) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for i := range samples {
		samples[i].message = new(pb.Turn)
		if err := protojson.Unmarshal(samples[i].Turn, samples[i].message); err != nil {
			t.Fatal(err)
		}
	}
	return samples
}

// same compares values as they print, so that a nil slice is an empty one.
func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s is %v, but should be %v", what, got, want)
	}
}

func has(t testing.TB, text any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(text), part) {
			t.Errorf("%q is not in:\n%v", part, text)
		}
	}
}

func TestHelpersAgreeWithTheEngine(t *testing.T) {
	for _, sample := range readSamples(t) {
		t.Run(fmt.Sprint(sample.message.Id), func(t *testing.T) {
			turn, want := readTurn(sample.message), sample.Answers
			partner := NoSeat
			if want.Partner != nil {
				partner = *want.Partner
			}
			same(t, "tooNew", turn.tooNew(), false)
			same(t, "Side", turn.Side(), want.Side)
			same(t, "Partner", turn.Partner(), partner)
			same(t, "LegalCards", turn.LegalCards(), want.LegalCards)
			same(t, "Led", turn.Led(), want.Led)
			holder, ok := turn.Winning()
			if same(t, "Winning's ok", ok, want.Winning != nil); want.Winning != nil {
				same(t, "Winning", holder, *want.Winning)
			}
			same(t, "UpcardTaken", turn.UpcardTaken(), want.UpcardTaken)
			same(t, "Played", turn.Played(), want.Played)
			same(t, "Unseen", turn.Unseen(), want.Unseen)
			for _, want := range want.Trumps {
				same(t, "Trumps", turn.Trumps(want.Suit), want.Cards)
			}
			same(t, "the deck's size", len(turn.Rules.Cards()), len(want.Cards))
			for _, want := range want.Cards {
				same(t, "String", want.Card.String(), want.Text)
				same(t, "ParseCard", MustParseCard(want.Text), want.Card)
				same(t, "SuitOf "+want.Text, turn.SuitOf(want.Card), want.SuitOf)
				same(t, "Strength "+want.Text, turn.Strength(want.Card), want.Strength)
				same(t, "WouldWin "+want.Text, turn.WouldWin(want.Card), want.WouldWin)
			}
			for _, want := range want.Seats {
				same(t, "IsAlly", turn.IsAlly(want.Seat), want.IsAlly)
				same(t, "Voids", turn.Voids(want.Seat), want.Voids)
			}
		})
	}
}

func TestRandomnessFollowsTheTurnsSeed(t *testing.T) {
	draws := func(seed uint64) [2]uint64 {
		turn := readTurn(&pb.Turn{RandomSeed: seed})
		return [2]uint64{turn.Rand().Uint64(), turn.Rand().Uint64()}
	}
	if first, again := draws(1), draws(1); first != again || first == draws(2) || first[0] == first[1] {
		t.Errorf("seed 1 gave %v and %v, and seed 2 gave %v", first, again, draws(2))
	}
}

func TestCardsParseAsPeopleWriteThem(t *testing.T) {
	same(t, "the hand", fmt.Sprint(MustParseCards("\ufeffjs, TH\r\n10♥\ufe0f 7♢ JOKER")), "[J♠ 10♥ 10♥ 7♦ Joker]")
	for _, text := range []string{"J", "1h", "Jx", "sJ", "é", "Jss"} {
		_, err := ParseCards("As " + text)
		has(t, err, fmt.Sprintf("%q is not a card", text))
	}
}

func TestValuesOutOfRangeStillPrint(t *testing.T) {
	got := fmt.Sprint(NoCard, Card(31), Card(-1), NoSuit, Suit(9), Rank(2), Phase(9), Action{Kind: 9})
	same(t, "the text", got, "no card Card(31) Card(-1) no suit Suit(9) Rank(2) Phase(9) take an action of kind 9")
}
