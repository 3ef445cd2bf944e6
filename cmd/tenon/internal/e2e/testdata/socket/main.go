// Socket stands in for a server and its client: socket serve|dial NETWORK ADDRESS [FILE]
// The server answers each connection with the file's content, and the client prints the answer.
package main

import (
	"fmt"
	"io"
	"net"
	"os"
)

func main() {
	run := dial
	if os.Args[1] == "serve" {
		run = serve
	}
	if err := run(os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func dial(network, address string) error {
	conn, err := net.Dial(network, address)
	if err == nil {
		_, err = io.Copy(os.Stdout, conn)
	}
	return err
}

func serve(network, address string) error {
	listener, err := net.Listen(network, address)
	if err != nil {
		return err
	}
	fmt.Println("serving")
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		answer, _ := os.ReadFile(os.Args[4])
		conn.Write(answer)
		conn.Close()
	}
}
