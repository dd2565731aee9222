// The moves that a seat can make.

package euchre

import "fmt"

// An ActionKind tells what an [Action] does. An arena may offer kinds that are not named here.
type ActionKind int

// The kinds of action, numbered as in the protocol.
const (
	KindPass ActionKind = iota + 1
	KindOrderUp
	KindNameTrump
	KindDiscard
	KindDefendAlone
	KindPlay
)

// An Action is a move. Actions are values: Play(card) == Play(card).
type Action struct {
	Kind  ActionKind
	Card  Card // played or discarded
	Suit  Suit // named
	Alone bool // the maker's partner sits out

	// Tells apart offers that differ only in fields which are newer than this SDK.
	variant int
}

// Pass declines to make trump, or to defend alone.
func Pass() Action { return Action{Kind: KindPass} }

// OrderUp makes the upcard's suit trump.
func OrderUp() Action { return Action{Kind: KindOrderUp} }

// OrderUpAlone makes the upcard's suit trump, and sits the partner out.
func OrderUpAlone() Action { return Action{Kind: KindOrderUp, Alone: true} }

// NameTrump makes trump in the second round.
func NameTrump(suit Suit) Action { return Action{Kind: KindNameTrump, Suit: suit} }

// NameTrumpAlone makes trump in the second round, and sits the partner out.
func NameTrumpAlone(suit Suit) Action { return Action{Kind: KindNameTrump, Suit: suit, Alone: true} }

// Discard puts a card away after taking the upcard.
func Discard(card Card) Action { return Action{Kind: KindDiscard, Card: card} }

// DefendAlone plays without a partner against a lone maker.
func DefendAlone() Action { return Action{Kind: KindDefendAlone} }

// Play plays a card to the trick.
func Play(card Card) Action { return Action{Kind: KindPlay, Card: card} }

// String gives the action as in "play J♠" or "name hearts alone".
func (a Action) String() string {
	alone := ""
	if a.Alone {
		alone = " alone"
	}
	switch a.Kind {
	case KindPass:
		return "pass"
	case KindOrderUp:
		return "order it up" + alone
	case KindNameTrump:
		return "name " + a.Suit.word() + alone
	case KindDiscard:
		return "discard " + a.Card.String()
	case KindDefendAlone:
		return "defend alone"
	case KindPlay:
		return "play " + a.Card.String()
	}
	return fmt.Sprintf("take an action of kind %d", int(a.Kind))
}
