// Reads an arena's address, in any of its three forms.

package euchre

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
)

// An address is all that it takes to open a channel.
type address struct {
	target  string
	options []grpc.DialOption
}

func readAddress(server, caFile string) (address, error) {
	// Notices an arena that froze, or a network that went away, within half a minute.
	pings := grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 20 * time.Second, Timeout: 10 * time.Second})
	security := grpc.WithTransportCredentials(insecure.NewCredentials())

	if path, ok := strings.CutPrefix(server, "unix:"); ok && path != "" {
		// gRPC would read the path as a URL, and trip on a "%" or a "#".
		dialer := grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", strings.TrimPrefix(path, "//"))
		})
		return address{"passthrough:///localhost", []grpc.DialOption{pings, security, dialer, grpc.WithNoProxy()}}, nil
	}

	hostPort, secure := strings.CutPrefix(server, "grpcs://")
	hostPort = strings.TrimSuffix(hostPort, "/")
	host, port, _ := net.SplitHostPort(hostPort)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || host == "" || strings.ContainsAny(host, "/@ ") {
		return address{}, fmt.Errorf("%q is not an arena's address: write host:port, grpcs://host:port or unix:path", server)
	}
	if secure {
		roots, err := readRoots(caFile)
		if err != nil {
			return address{}, err
		}
		security = grpc.WithTransportCredentials(credentials.NewTLS(&tls.Config{RootCAs: roots}))
	}
	options := []grpc.DialOption{pings, security}
	if strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback() {
		options = append(options, grpc.WithNoProxy())
	}
	return address{"passthrough:///" + url.PathEscape(hostPort), options}, nil
}

// readRoots gives nil, which means the system's roots, if no file is named.
func readRoots(caFile string) (*x509.CertPool, error) {
	if caFile == "" {
		return nil, nil
	}
	text, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("cannot read EUCHRE_CA: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		return nil, fmt.Errorf("EUCHRE_CA, %s, holds no PEM certificate", caFile)
	}
	return roots, nil
}
