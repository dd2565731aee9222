package euchre_test

import (
	"fmt"
	"slices"

	"euchre.invalid/euchre"
)

func ExampleCard_Strength() {
	cards := euchre.MustParseCards("Jh As 10♥ JD")
	slices.SortFunc(cards, func(a, b euchre.Card) int {
		return a.Strength(euchre.Hearts) - b.Strength(euchre.Hearts)
	})
	fmt.Println(cards, euchre.LeftBower(euchre.Hearts).SuitUnder(euchre.Hearts))
	// Output: [A♠ 10♥ J♦ J♥] ♥
}
