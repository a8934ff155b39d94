package template

import (
	"strings"
)

func (s *Stack) ref(name string) *Value {
	if declaration := s.definition("Parameters", name); declaration != nil {
		return s.parameter(name, declaration)
	}
	if text, ok := s.options.Pseudo[name]; ok {
		return NewText(text)
	}
	switch name {
	case "AWS::NoValue":
		return &Value{}
	case "AWS::StackId", "AWS::StackName":
		return NewUnknown(Symbol{Name: name, Revision: s.options.NestedAt})
	case "AWS::AccountId", "AWS::NotificationARNs", "AWS::Partition", "AWS::Region", "AWS::URLSuffix":
		return NewUnknown(Symbol{Name: name})
	}
	return s.Attribute(name, "")
}

// dottedName joins the arguments of Fn::GetAtt, which may be a text or a list.
func dottedName(v *Value) string {
	var names []string
	for _, item := range v.Items {
		names = append(names, item.Text)
	}
	return v.Text + strings.Join(names, ".")
}

func (s *Stack) getAtt(v *Value) *Value {
	logicalID, attribute, _ := strings.Cut(dottedName(v), ".")
	if attribute == "" {
		return invalid("Fn::GetAtt takes a logical ID and an attribute, as in Role.Arn")
	}
	return s.Attribute(logicalID, attribute)
}

// Attribute evaluates Fn::GetAtt of a resource, or Ref if the name is empty.
func (s *Stack) Attribute(logicalID, name string) *Value {
	definition := s.definition("Resources", logicalID)
	if name == idAttributes[ScalarText(Lookup(definition, "Type"))] {
		name = ""
	}
	symbol := ResourceSymbol(logicalID, name)
	if definition == nil {
		return s.undefined("no parameter or resource defines %s", symbol.Name)
	}
	if s.exists(definition).Is("false") {
		return invalid("%s is not created, since its condition is false", logicalID)
	}
	if s.options.Deployed != nil {
		if v := s.options.Deployed(logicalID, name); v != nil {
			return v
		}
	}
	return NewUnknown(symbol)
}

// ResourceSymbol stands for an attribute of a resource, or its Ref if that is empty.
func ResourceSymbol(logicalID, attribute string) Symbol {
	return Symbol{Name: strings.TrimSuffix(logicalID+"."+attribute, "."), Resource: logicalID, Single: attribute == ""}
}

// undefined is the value of a name that the template does not define. That is an
// error, unless a macro may define it.
func (s *Stack) undefined(message, name string) *Value {
	if s.hasMacros {
		return NewUnknown(Symbol{Name: name, Outside: true})
	}
	return invalid(message, name)
}
