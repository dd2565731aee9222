// A Euchre bot. Its strategy is in strategy.go.
package main

import "euchre.invalid/euchre"

func main() {
	euchre.Run(euchre.Stateless(decide))
}
