-- ARGV and result: those of announce()
return announce(#ARGV)
