package simulator

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync"

	goclone "github.com/huandu/go-clone"

	"github.com/aws/aws-sdk-go-v2/service/eks/schemas"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/aws/smithy-go/transport/http/protocol/restjson1"
)

// reply is the SDK's output type of an EKS operation.
type reply = smithy.Serializable

// eksOperation is an operation of EKS, which speaks REST-JSON.
type eksOperation struct {
	name, pattern string
	handle        eksHandler
}

type eksHandler func(*Simulator, *request) (reply, *Error)

func (o eksOperation) serve(s *Simulator, w http.ResponseWriter, raw *http.Request) {
	r, ok := newRequest(w, raw)
	if !ok {
		return
	}
	r.Service, r.Operation, r.Cluster = EKS, o.name, clusterOf(r)
	w.Header().Set("Content-Type", "application/json")
	s.answer(w, r, func(r *request) ([]byte, *Error) {
		out, err := o.handle(s, r)
		if err != nil {
			return nil, err
		}
		return sharedCodec().encode(out)
	}, writeRESTError)
}

func writeRESTError(w http.ResponseWriter, err *Error) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Amzn-ErrorType", err.Code)
	w.WriteHeader(err.Status)
	_ = json.NewEncoder(w).Encode(map[string]string{"message": err.Message}) // The caller may have gone.
}

// decode reads a request's body into the SDK's input type, whose field names
// differ from those on the wire only in letter case.
func decode[Input any](r *request) (*Input, *Error) {
	var in Input
	if err := json.Unmarshal([]byte(cmp.Or(r.Body, "{}")), &in); err != nil {
		return nil, badRequest("The request body is not valid: %v", err)
	}
	return &in, nil
}

// withInput gives a handler the request's decoded body.
func withInput[Input any](handle func(*Simulator, *request, *Input) (reply, *Error)) eksHandler {
	return func(s *Simulator, r *request) (reply, *Error) {
		in, err := decode[Input](r)
		if err != nil {
			return nil, err
		}
		return handle(s, r, in)
	}
}

// onCluster gives a handler the cluster that the request's path names.
func onCluster(handle func(*Simulator, *request, *cluster) (reply, *Error)) eksHandler {
	return func(s *Simulator, r *request) (reply, *Error) {
		c, err := s.find(s.seenBy(r), r.Cluster)
		if err != nil {
			return nil, err
		}
		return handle(s, r, c)
	}
}

// codec writes replies with the SDK's own serializer. That is only offered for
// requests, so a reply passes through it as the body of a CreateCluster.
type codec struct {
	protocol *restjson1.Protocol
	envelope *smithy.OperationSchema
}

var sharedCodec = sync.OnceValue(func() codec {
	return codec{
		protocol: restjson1.New(schemas.AWSWesleyFrontend),
		envelope: smithy.NewOperationSchema(schemas.CreateCluster, schemas.CreateClusterRequest, nil),
	}
})

func (c codec) encode(out reply) ([]byte, *Error) {
	envelope, _ := smithyhttp.NewStackRequest().(*smithyhttp.Request)
	if err := c.protocol.SerializeRequest(context.Background(), c.envelope, out, envelope); err != nil {
		return nil, errorf(http.StatusInternalServerError, "ServerException", "Cannot write the reply: %v", err)
	}
	if envelope.GetStream() == nil {
		return []byte("{}"), nil
	}
	body, _ := io.ReadAll(envelope.GetStream()) // It reads from memory.
	return withFalseFlags(body), nil
}

// withFalseFlags puts back the endpoint flags that the serializer drops when they
// are false. EKS sends them, and clients in other languages can tell.
func withFalseFlags(body []byte) []byte {
	const block = `"resourcesVpcConfig":{`
	for _, flag := range []string{`"endpointPublicAccess":`, `"endpointPrivateAccess":`} {
		if !bytes.Contains(body, []byte(flag+"true")) {
			body = bytes.Replace(body, []byte(block), []byte(block+flag+"false,"), 1)
		}
	}
	return body
}

// clone returns a deep copy of one of the SDK's types.
func clone[T any](value *T) *T {
	copied, _ := goclone.Clone(value).(*T)
	return copied
}
