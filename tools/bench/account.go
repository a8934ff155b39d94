package main

import (
	"encoding/pem"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/ekscfn/ekscfn/internal/simulator"
)

// serveAccount serves the simulator over TLS, and returns all the variables of a program that calls it.
// The server's certificate is written to the folder. The caller has to close the server.
func serveAccount(aws *simulator.Simulator, folder string) (server *httptest.Server, env []string, err error) {
	server = httptest.NewUnstartedServer(aws)
	// A program that exits leaves spare connections in mid-handshake, which the server would log.
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()

	// The certificate is added to the usual roots, which both Go and Node still load.
	file := filepath.Join(folder, "simulator.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(file, certificate, 0o600); err != nil {
		server.Close()
		return nil, nil, err
	}
	return server, []string{
		"AWS_ACCESS_KEY_ID=dummy",
		"AWS_SECRET_ACCESS_KEY=dummy",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_ENDPOINT_URL=" + server.URL,
		"AWS_REGION=" + aws.Region(),
		"HOME=" + folder,
		"NODE_EXTRA_CA_CERTS=" + file,
		"SSL_CERT_DIR=" + folder,
	}, nil
}
