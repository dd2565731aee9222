// Package euchre plays a bot in a Euchre Arena.
//
// A bot is a function from a [Turn] to one of its legal actions:
//
//	func main() {
//		euchre.Run(euchre.Stateless(func(turn *euchre.Turn) euchre.Action {
//			return turn.LegalActions[0]
//		}))
//	}
//
// To keep state through a game, write a [Bot] and hand [Run] its constructor.
// To choose settings, or to play inside a larger program, use a [Client].
//
// Seats count clockwise from 0. With four players, seats 0 and 2 are side 0 and seats 1 and 3 are
// side 1. With two or three, each seat is its own side.
package euchre
