// Looks slices up with no cgo and no parser: go generate && go run . tpu7x-4x4x4
package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"
)

//go:generate sh -c "tputopo list --format lookup > slices.json"
//go:embed slices.json
var data []byte

// Slice has the keys of schemas/slice.schema.json that this program needs.
type Slice struct {
	Name         string `json:"name"`
	Topology     string `json:"topology"`
	Hosts        int    `json:"hosts"`
	ChipsPerHost int    `json:"chips_per_host"`
}

func main() {
	var table struct {
		Names  map[string]int `json:"names"`
		Slices []Slice        `json:"slices"`
	}
	if err := json.Unmarshal(data, &table); err != nil {
		log.Fatal(err)
	}
	for _, name := range os.Args[1:] {
		index, found := table.Names[strings.ToLower(name)]
		if !found {
			log.Fatalf("there is no slice %q", name)
		}
		slice := table.Slices[index]
		fmt.Printf("%s: %s, %d hosts of %d chips\n", slice.Name, slice.Topology, slice.Hosts, slice.ChipsPerHost)
	}
}
