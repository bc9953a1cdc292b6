module lookup

go 1.16
