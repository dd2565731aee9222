// All that one seat may know, and what follows from it at a glance.

package euchre

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// NoSeat stands where there is no seat, such as the maker's before trump is made.
const NoSeat = -1

// A Phase is a stage of a hand.
type Phase int

// The phases, in order.
const (
	PhaseFirstRound  Phase = iota + 1 // pass, or order up the upcard's suit
	PhaseSecondRound                  // pass, or name another suit
	PhaseDiscard                      // the dealer has taken the upcard
	PhaseDefence                      // pass, or defend alone
	PhasePlay                         // five tricks
)

// String gives the phase as in "first round".
func (p Phase) String() string {
	if !p.known() {
		return fmt.Sprintf("Phase(%d)", int(p))
	}
	return [...]string{"first round", "second round", "discard", "defence", "play"}[p-PhaseFirstRound]
}

func (p Phase) known() bool { return PhaseFirstRound <= p && p <= PhasePlay }

// A Call is something said aloud: a pass, an order up, a named suit or a lone defence.
type Call struct {
	Seat   int
	Action Action
}

// A PlayedCard is a card on the table.
type PlayedCard struct {
	Seat int
	Card Card
}

// A Trick is a finished trick.
type Trick struct {
	Cards  []PlayedCard // the first is the lead
	Winner int
}

// A Turn is a decision to make. It is the bot's own, to keep or to change.
type Turn struct {
	GameID     string
	Rules      Rules
	Seat       int
	Score      []int // by side, before this hand
	HandNumber int   // from 1
	ThrownIn   int   // hands in a row, just before this one
	Dealer     int

	Phase        Phase
	LegalActions []Action // at least two; a pass comes first
	Hand         []Card   // with the upcard when discarding
	Upcard       Card     // stays set after it is taken or turned down
	Discard      Card     // this seat's own, or NoCard

	Calls      []Call
	Trump      Suit // NoSuit until it is made
	Maker      int  // NoSeat until trump is made
	Alone      bool // the maker plays alone
	SittingOut []int
	Tricks     []Trick      // finished ones
	Trick      []PlayedCard // the one being played

	Allowance  time.Duration // left for this move when it was sent
	Bank       time.Duration // beyond that, for the rest of the game
	RandomSeed uint64        // seeds Rand

	// Set Note to say why. Only the bot's owner sees it, in the replay.
	Note string

	random *rand.Rand
}

// Rand gives randomness that no other seat can foresee, and that repeats in a seeded match.
func (t *Turn) Rand() *rand.Rand {
	if t.random == nil {
		t.random = rand.New(rand.NewPCG(t.RandomSeed, t.RandomSeed))
	}
	return t.random
}

// Side gives this seat's index in Score.
func (t *Turn) Side() int { return t.Rules.SideOf(t.Seat) }

// Partner gives the partner's seat, or [NoSeat] with two or three players.
func (t *Turn) Partner() int { return t.Rules.PartnerOf(t.Seat) }

// IsAlly tells whether a seat's tricks count for this one: itself, its partner or a fellow defender.
func (t *Turn) IsAlly(seat int) bool {
	if seat == NoSeat {
		return false
	}
	if t.Rules.Players == 3 && t.Trump != NoSuit {
		return (seat == t.Maker) == (t.Seat == t.Maker)
	}
	return t.Rules.SideOf(seat) == t.Side()
}

// LegalCards gives the cards that may be played or discarded now.
func (t *Turn) LegalCards() []Card {
	var cards []Card
	for _, action := range t.LegalActions {
		if action.Kind == KindPlay || action.Kind == KindDiscard {
			cards = append(cards, action.Card)
		}
	}
	return cards
}

// SuitOf gives the suit that a card follows in this hand.
func (t *Turn) SuitOf(card Card) Suit { return card.SuitUnder(t.Trump) }

// Strength gives a key that sorts cards from weak to strong, trumps last.
func (t *Turn) Strength(card Card) int { return card.Strength(t.Trump) }

// Trumps gives the held cards that are trumps if suit is trump.
func (t *Turn) Trumps(suit Suit) []Card {
	return slices.DeleteFunc(slices.Clone(t.Hand), func(card Card) bool {
		return card.SuitUnder(suit) != suit
	})
}

// Led gives the suit to follow, or [NoSuit] on lead.
func (t *Turn) Led() Suit {
	if len(t.Trick) == 0 {
		return NoSuit
	}
	return t.SuitOf(t.Trick[0].Card)
}

// Winning gives the card that holds the trick so far. On lead, ok is false.
func (t *Turn) Winning() (holder PlayedCard, ok bool) {
	if len(t.Trick) == 0 {
		return PlayedCard{Seat: NoSeat}, false
	}
	holder = t.Trick[0]
	for _, played := range t.Trick[1:] {
		if played.Card.beats(holder.Card, t.Trump) {
			holder = played
		}
	}
	return holder, true
}

// WouldWin tells whether a card beats all those in the trick so far. It is false until trump is made.
func (t *Turn) WouldWin(card Card) bool {
	holder, following := t.Winning()
	return t.Trump != NoSuit && (!following || card.beats(holder.Card, t.Trump))
}

// UpcardTaken tells whether the dealer picked up the upcard, and so may still hold it.
func (t *Turn) UpcardTaken() bool {
	ordered := slices.ContainsFunc(t.Calls, func(c Call) bool { return c.Action.Kind == KindOrderUp })
	dealerSatOut := t.Alone && t.Maker == t.Rules.PartnerOf(t.Dealer)
	return ordered && !dealerSatOut
}

// Played gives every card played in this hand, in order.
func (t *Turn) Played() []PlayedCard { return slices.Concat(t.tricksSoFar()...) }

// Unseen gives the cards that this seat has not held, discarded, or seen played or turned up.
func (t *Turn) Unseen() []Card {
	seen := append([]Card{t.Upcard, t.Discard}, t.Hand...)
	for _, played := range t.Played() {
		seen = append(seen, played.Card)
	}
	return slices.DeleteFunc(t.Rules.Cards(), func(card Card) bool { return slices.Contains(seen, card) })
}

// Voids gives the suits that a seat has failed to follow in this hand, in the order of [Suits].
func (t *Turn) Voids(seat int) []Suit {
	var voids []Suit
	for _, cards := range t.tricksSoFar() {
		for _, played := range cards {
			if led := t.SuitOf(cards[0].Card); played.Seat == seat && t.SuitOf(played.Card) != led {
				voids = append(voids, led)
			}
		}
	}
	slices.Sort(voids)
	return slices.Compact(voids)
}

func (t *Turn) tricksSoFar() [][]PlayedCard {
	tricks := make([][]PlayedCard, 0, len(t.Tricks)+1)
	for _, trick := range t.Tricks {
		tricks = append(tricks, trick.Cards)
	}
	return append(tricks, t.Trick)
}
