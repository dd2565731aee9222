// Plays like house:novice. Each function says what a better player would do.

package main

import (
	"cmp"
	"slices"

	"euchre.invalid/euchre"
)

func decide(turn *euchre.Turn) euchre.Action {
	switch turn.Phase {
	case euchre.PhasePlay:
		if len(turn.Trick) == 0 {
			return euchre.Play(lead(turn))
		}
		return euchre.Play(follow(turn))
	case euchre.PhaseDiscard:
		// Better: discard a suit's only card, so that you can trump that suit.
		return euchre.Discard(lowToHigh(turn)[0])
	default:
		return bid(turn)
	}
}

// bid makes trump on a bower and two more trumps. Better: count aces, and go alone when strong.
func bid(turn *euchre.Turn) euchre.Action {
	choice, most := turn.LegalActions[0], 0 // a pass, unless this is a stuck dealer
	stuck := choice.Kind == euchre.KindNameTrump
	for _, call := range turn.LegalActions {
		var trumps []euchre.Card
		switch call {
		case euchre.OrderUp():
			trumps = turn.Trumps(turn.Upcard.Suit())
			if turn.Seat == turn.Dealer {
				trumps = append(trumps, turn.Upcard)
			}
		case euchre.NameTrump(call.Suit):
			trumps = turn.Trumps(call.Suit)
		}
		sound := len(trumps) >= 3 && slices.ContainsFunc(trumps, isBowerOrJoker)
		if (sound || stuck) && len(trumps) > most {
			choice, most = call, len(trumps)
		}
	}
	return choice
}

func isBowerOrJoker(trump euchre.Card) bool {
	return trump.Rank() == euchre.Jack || trump == euchre.Joker
}

// lead is high for the makers, and a defender's best plain card. Better: mind turn.Unseen().
func lead(turn *euchre.Turn) euchre.Card {
	cards := lowToHigh(turn)
	if !turn.IsAlly(turn.Maker) {
		for _, card := range slices.Backward(cards) {
			if turn.SuitOf(card) != turn.Trump {
				return card
			}
		}
	}
	return cards[len(cards)-1]
}

// follow wins cheaply, unless an ally is winning. Better: think of who is still to play.
func follow(turn *euchre.Turn) euchre.Card {
	cards := lowToHigh(turn)
	if holder, _ := turn.Winning(); !turn.IsAlly(holder.Seat) {
		if i := slices.IndexFunc(cards, turn.WouldWin); i >= 0 {
			return cards[i]
		}
	}
	return cards[0]
}

func lowToHigh(turn *euchre.Turn) []euchre.Card {
	cards := turn.LegalCards()
	slices.SortFunc(cards, func(a, b euchre.Card) int {
		return cmp.Or(cmp.Compare(turn.Strength(a), turn.Strength(b)), cmp.Compare(a.Suit(), b.Suit()))
	})
	return cards
}
