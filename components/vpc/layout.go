package vpc

import (
	"encoding/binary"
	"net/netip"
)

// This file is part of the state format: a change to a subnet's range replaces the subnet.

type tier int

const (
	private tier = iota
	public
	isolated
)

func (t tier) String() string { return [...]string{"private", "public", "isolated"}[t] }

const (
	widestPrefix    = 16
	narrowestPrefix = 24
	mostZones       = 6
)

// zoneSlots is how many zone letters, from a, a range has room for.
func zoneSlots(block netip.Prefix) int {
	if block.Bits() == narrowestPrefix {
		return 4
	}
	return mostZones
}

// slot is the position that a zone's letter gives it, whatever other zones are in use.
func slot(zone string) int { return int(zone[len(zone)-1]) - 'a' }

func letter(zone string) string { return zone[len(zone)-1:] }

// subnetRange places the private subnets first, then the public ones, then the isolated ones.
func subnetRange(block netip.Prefix, t tier, slot int) netip.Prefix {
	privateBits, smallBits, smallSlots := block.Bits()+3, block.Bits()+6, 8
	if block.Bits() > 22 { // Eighths of eighths would be below AWS's smallest subnet, a /28.
		privateBits, smallBits, smallSlots = 27, 28, zoneSlots(block)
	}
	offset, bits := slot*size(privateBits), privateBits
	if t != private {
		offset = zoneSlots(block)*size(privateBits) + (int(t-public)*smallSlots+slot)*size(smallBits)
		bits = smallBits
	}
	address := block.Addr().As4()
	binary.BigEndian.PutUint32(address[:], binary.BigEndian.Uint32(address[:])+uint32(offset))
	return netip.PrefixFrom(netip.AddrFrom4(address), bits)
}

func size(bits int) int { return 1 << (32 - bits) }

// subnetRangeIPv6 gives each tier sixteen /64s of the VPC's /56.
func subnetRangeIPv6(block netip.Prefix, t tier, slot int) netip.Prefix {
	address := block.Addr().As16()
	address[7] = byte(int(t)<<4 | slot)
	return netip.PrefixFrom(netip.AddrFrom16(address), 64)
}
