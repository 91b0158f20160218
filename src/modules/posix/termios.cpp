// termios: the settings of a terminal.
#include <sys/ioctl.h>
#include <termios.h>

#include "modules/system.h"

namespace imugi {
namespace {

struct TermiosState {
  Ref<Type> error;
};

Result<void> check_terminal(Thread& t, int result) {
  if (result != -1) return {};
  int number = errno;
  TRY(t.check_signals());
  return t.raise(TRY(call(t, *t.state<TermiosState>().error, number, TRY(system_text(t, std::strerror(number))))));
}

template <auto F, class... Arguments>
Result<void> control_terminal(Thread& t, FileDescriptor terminal, Arguments... arguments) {
  return check_terminal(t, TRY(blocking(t, [&] { return F(terminal.number, arguments...); })));
}

Result<Ref<List>> terminal_settings(Thread& t, FileDescriptor terminal) {
  termios mode{};
  TRY(control_terminal<tcgetattr>(t, terminal, &mode));
  Ref<List> characters = TRY(List::make(t, NCCS));
  for (int i = 0; i < NCCS; ++i) {
    bool is_count = (mode.c_lflag & ICANON) == 0 && (i == VMIN || i == VTIME);
    characters->append_reserved(
        TRY(is_count ? to_object(t, mode.c_cc[i]) : to_object(t, Bytes::from_byte(t, mode.c_cc[i]))));
  }
  return List::from_iterable(t, *TRY(tuple_of(t, mode.c_iflag, mode.c_oflag, mode.c_cflag, mode.c_lflag,
                                              cfgetispeed(&mode), cfgetospeed(&mode), characters)));
}

Result<void> set_terminal_settings(Thread& t, FileDescriptor terminal, int when, Object& given) {
  if (!is<List>(given) || given.as<List>().size != 7) {
    return t.raise(exc::TypeError, "tcsetattr, arg 3: must be 7 element list");
  }
  Ref<Tuple> settings = TRY(Tuple::from_items(t, given.as<List>().span()));
  termios mode{};
  TRY(control_terminal<tcgetattr>(t, terminal, &mode));
  speed_t input_speed = 0, output_speed = 0;
  Size index = 0;
  for (auto* field : {&mode.c_iflag, &mode.c_oflag, &mode.c_cflag, &mode.c_lflag, &input_speed, &output_speed}) {
    *field = TRY(to_int64(t, (*settings)[index++]));
  }
  Object& characters = (*settings)[index];
  if (!is<List>(characters) || characters.as<List>().size != NCCS) {
    return t.raise(exc::TypeError, "tcsetattr: attributes[6] must be {} element list", NCCS);
  }
  for (int i = 0; i < NCCS; ++i) {
    Object& item = characters.as<List>()[i];
    if (is<Bytes>(item) && item.as<Bytes>().size == 1) {
      mode.c_cc[i] = item.as<Bytes>().data[0];
    } else if (is<Int>(item)) {
      mode.c_cc[i] = TRY(to_int64(t, item));
    } else {
      return t.raise(exc::TypeError, "tcsetattr: elements of attributes must be characters or integers");
    }
  }
  TRY(check_terminal(t, cfsetispeed(&mode, input_speed)));
  TRY(check_terminal(t, cfsetospeed(&mode, output_speed)));
  return control_terminal<tcsetattr>(t, terminal, when, &mode);
}

Result<Ref<Tuple>> window_size(Thread& t, FileDescriptor terminal) {
  winsize size{};
  TRY(control_terminal<ioctl>(t, terminal, TIOCGWINSZ, &size));
  return tuple_of(t, size.ws_row, size.ws_col);
}

Result<void> set_window_size(Thread& t, FileDescriptor terminal, Object& pair) {
  if (!is_sequence(pair) || TRY(length(t, pair)) != 2) {
    return t.raise(exc::TypeError, "tcsetwinsize, arg 2: must be a two-item sequence");
  }
  int64_t rows = TRY(to_int64(t, *TRY(get_item_at(t, pair, 0))));
  int64_t columns = TRY(to_int64(t, *TRY(get_item_at(t, pair, 1))));
  winsize size{};
  TRY(control_terminal<ioctl>(t, terminal, TIOCGWINSZ, &size));
  size.ws_row = rows;
  size.ws_col = columns;
  if (size.ws_row != rows || size.ws_col != columns)
    return t.raise(exc::OverflowError, "winsize value(s) out of range.");
  return control_terminal<ioctl>(t, terminal, TIOCSWINSZ, &size);
}

constexpr Method kTermiosFunctions[] = {
    function<terminal_settings>("tcgetattr($module, fd, /)"),
    function<set_terminal_settings>("tcsetattr($module, fd, when, attributes, /)"),
    function<control_terminal<tcsendbreak, int>>("tcsendbreak($module, fd, duration, /)"),
    function<control_terminal<tcdrain>>("tcdrain($module, fd, /)"),
    function<control_terminal<tcflush, int>>("tcflush($module, fd, queue, /)"),
    function<control_terminal<tcflow, int>>("tcflow($module, fd, action, /)"),
    function<window_size>("tcgetwinsize($module, fd, /)"),
    function<set_window_size>("tcsetwinsize($module, fd, winsize, /)"),
};

constexpr Module::IntConstant kTermiosConstants[] = {
    IMUGI_CONSTANT(B0),
    IMUGI_CONSTANT(B1000000),
    IMUGI_CONSTANT(B110),
    IMUGI_CONSTANT(B115200),
    IMUGI_CONSTANT(B1152000),
    IMUGI_CONSTANT(B1200),
    IMUGI_CONSTANT(B134),
    IMUGI_CONSTANT(B150),
    IMUGI_CONSTANT(B1500000),
    IMUGI_CONSTANT(B1800),
    IMUGI_CONSTANT(B19200),
    IMUGI_CONSTANT(B200),
    IMUGI_CONSTANT(B2000000),
    IMUGI_CONSTANT(B230400),
    IMUGI_CONSTANT(B2400),
    IMUGI_CONSTANT(B2500000),
    IMUGI_CONSTANT(B300),
    IMUGI_CONSTANT(B3000000),
    IMUGI_CONSTANT(B3500000),
    IMUGI_CONSTANT(B38400),
    IMUGI_CONSTANT(B4000000),
    IMUGI_CONSTANT(B460800),
    IMUGI_CONSTANT(B4800),
    IMUGI_CONSTANT(B50),
    IMUGI_CONSTANT(B500000),
    IMUGI_CONSTANT(B57600),
    IMUGI_CONSTANT(B576000),
    IMUGI_CONSTANT(B600),
    IMUGI_CONSTANT(B75),
    IMUGI_CONSTANT(B921600),
    IMUGI_CONSTANT(B9600),
    IMUGI_CONSTANT(BRKINT),
    IMUGI_CONSTANT(BS0),
    IMUGI_CONSTANT(BS1),
    IMUGI_CONSTANT(BSDLY),
    IMUGI_CONSTANT(CBAUD),
    IMUGI_CONSTANT(CBAUDEX),
    IMUGI_CONSTANT(CDSUSP),
    IMUGI_CONSTANT(CEOF),
    IMUGI_CONSTANT(CEOL),
    IMUGI_CONSTANT(CEOT),
    IMUGI_CONSTANT(CERASE),
    IMUGI_CONSTANT(CFLUSH),
    IMUGI_CONSTANT(CIBAUD),
    IMUGI_CONSTANT(CINTR),
    IMUGI_CONSTANT(CKILL),
    IMUGI_CONSTANT(CLNEXT),
    IMUGI_CONSTANT(CLOCAL),
    IMUGI_CONSTANT(CQUIT),
    IMUGI_CONSTANT(CR0),
    IMUGI_CONSTANT(CR1),
    IMUGI_CONSTANT(CR2),
    IMUGI_CONSTANT(CR3),
    IMUGI_CONSTANT(CRDLY),
    IMUGI_CONSTANT(CREAD),
    IMUGI_CONSTANT(CRPRNT),
    IMUGI_CONSTANT(CRTSCTS),
    IMUGI_CONSTANT(CS5),
    IMUGI_CONSTANT(CS6),
    IMUGI_CONSTANT(CS7),
    IMUGI_CONSTANT(CS8),
    IMUGI_CONSTANT(CSIZE),
    IMUGI_CONSTANT(CSTART),
    IMUGI_CONSTANT(CSTOP),
    IMUGI_CONSTANT(CSTOPB),
    IMUGI_CONSTANT(CSUSP),
    IMUGI_CONSTANT(CWERASE),
    IMUGI_CONSTANT(ECHO),
    IMUGI_CONSTANT(ECHOCTL),
    IMUGI_CONSTANT(ECHOE),
    IMUGI_CONSTANT(ECHOK),
    IMUGI_CONSTANT(ECHOKE),
    IMUGI_CONSTANT(ECHONL),
    IMUGI_CONSTANT(ECHOPRT),
    IMUGI_CONSTANT(EXTA),
    IMUGI_CONSTANT(EXTB),
    IMUGI_CONSTANT(FF0),
    IMUGI_CONSTANT(FF1),
    IMUGI_CONSTANT(FFDLY),
    IMUGI_CONSTANT(FIOASYNC),
    IMUGI_CONSTANT(FIOCLEX),
    IMUGI_CONSTANT(FIONBIO),
    IMUGI_CONSTANT(FIONCLEX),
    IMUGI_CONSTANT(FIONREAD),
    IMUGI_CONSTANT(FLUSHO),
    IMUGI_CONSTANT(HUPCL),
    IMUGI_CONSTANT(ICANON),
    IMUGI_CONSTANT(ICRNL),
    IMUGI_CONSTANT(IEXTEN),
    IMUGI_CONSTANT(IGNBRK),
    IMUGI_CONSTANT(IGNCR),
    IMUGI_CONSTANT(IGNPAR),
    IMUGI_CONSTANT(IMAXBEL),
    IMUGI_CONSTANT(INLCR),
    IMUGI_CONSTANT(INPCK),
    IMUGI_CONSTANT(ISIG),
    IMUGI_CONSTANT(ISTRIP),
    IMUGI_CONSTANT(IUCLC),
    IMUGI_CONSTANT(IXANY),
    IMUGI_CONSTANT(IXOFF),
    IMUGI_CONSTANT(IXON),
    IMUGI_CONSTANT(NCCS),
    IMUGI_CONSTANT(NL0),
    IMUGI_CONSTANT(NL1),
    IMUGI_CONSTANT(NLDLY),
    IMUGI_CONSTANT(NOFLSH),
    IMUGI_CONSTANT(N_MOUSE),
    IMUGI_CONSTANT(N_PPP),
    IMUGI_CONSTANT(N_SLIP),
    IMUGI_CONSTANT(N_STRIP),
    IMUGI_CONSTANT(N_TTY),
    IMUGI_CONSTANT(OCRNL),
    IMUGI_CONSTANT(OFDEL),
    IMUGI_CONSTANT(OFILL),
    IMUGI_CONSTANT(OLCUC),
    IMUGI_CONSTANT(ONLCR),
    IMUGI_CONSTANT(ONLRET),
    IMUGI_CONSTANT(ONOCR),
    IMUGI_CONSTANT(OPOST),
    IMUGI_CONSTANT(PARENB),
    IMUGI_CONSTANT(PARMRK),
    IMUGI_CONSTANT(PARODD),
    IMUGI_CONSTANT(PENDIN),
    IMUGI_CONSTANT(TAB0),
    IMUGI_CONSTANT(TAB1),
    IMUGI_CONSTANT(TAB2),
    IMUGI_CONSTANT(TAB3),
    IMUGI_CONSTANT(TABDLY),
    IMUGI_CONSTANT(TCFLSH),
    IMUGI_CONSTANT(TCGETS),
    IMUGI_CONSTANT(TCIFLUSH),
    IMUGI_CONSTANT(TCIOFF),
    IMUGI_CONSTANT(TCIOFLUSH),
    IMUGI_CONSTANT(TCION),
    IMUGI_CONSTANT(TCOFLUSH),
    IMUGI_CONSTANT(TCOOFF),
    IMUGI_CONSTANT(TCOON),
    IMUGI_CONSTANT(TCSADRAIN),
    IMUGI_CONSTANT(TCSAFLUSH),
    IMUGI_CONSTANT(TCSANOW),
    IMUGI_CONSTANT(TCSBRK),
    IMUGI_CONSTANT(TCSBRKP),
    IMUGI_CONSTANT(TCSETS),
    IMUGI_CONSTANT(TCSETSF),
    IMUGI_CONSTANT(TCSETSW),
    IMUGI_CONSTANT(TCXONC),
    IMUGI_CONSTANT(TIOCCONS),
    IMUGI_CONSTANT(TIOCEXCL),
    IMUGI_CONSTANT(TIOCGETD),
    IMUGI_CONSTANT(TIOCGICOUNT),
    IMUGI_CONSTANT(TIOCGLCKTRMIOS),
    IMUGI_CONSTANT(TIOCGPGRP),
    IMUGI_CONSTANT(TIOCGSERIAL),
    IMUGI_CONSTANT(TIOCGSOFTCAR),
    IMUGI_CONSTANT(TIOCGWINSZ),
    IMUGI_CONSTANT(TIOCINQ),
    IMUGI_CONSTANT(TIOCLINUX),
    IMUGI_CONSTANT(TIOCMBIC),
    IMUGI_CONSTANT(TIOCMBIS),
    IMUGI_CONSTANT(TIOCMGET),
    IMUGI_CONSTANT(TIOCMIWAIT),
    IMUGI_CONSTANT(TIOCMSET),
    IMUGI_CONSTANT(TIOCM_CAR),
    IMUGI_CONSTANT(TIOCM_CD),
    IMUGI_CONSTANT(TIOCM_CTS),
    IMUGI_CONSTANT(TIOCM_DSR),
    IMUGI_CONSTANT(TIOCM_DTR),
    IMUGI_CONSTANT(TIOCM_LE),
    IMUGI_CONSTANT(TIOCM_RI),
    IMUGI_CONSTANT(TIOCM_RNG),
    IMUGI_CONSTANT(TIOCM_RTS),
    IMUGI_CONSTANT(TIOCM_SR),
    IMUGI_CONSTANT(TIOCM_ST),
    IMUGI_CONSTANT(TIOCNOTTY),
    IMUGI_CONSTANT(TIOCNXCL),
    IMUGI_CONSTANT(TIOCOUTQ),
    IMUGI_CONSTANT(TIOCPKT),
    IMUGI_CONSTANT(TIOCPKT_DATA),
    IMUGI_CONSTANT(TIOCPKT_DOSTOP),
    IMUGI_CONSTANT(TIOCPKT_FLUSHREAD),
    IMUGI_CONSTANT(TIOCPKT_FLUSHWRITE),
    IMUGI_CONSTANT(TIOCPKT_NOSTOP),
    IMUGI_CONSTANT(TIOCPKT_START),
    IMUGI_CONSTANT(TIOCPKT_STOP),
    IMUGI_CONSTANT(TIOCSCTTY),
    IMUGI_CONSTANT(TIOCSETD),
    IMUGI_CONSTANT(TIOCSLCKTRMIOS),
    IMUGI_CONSTANT(TIOCSPGRP),
    IMUGI_CONSTANT(TIOCSSERIAL),
    IMUGI_CONSTANT(TIOCSSOFTCAR),
    IMUGI_CONSTANT(TIOCSTI),
    IMUGI_CONSTANT(TIOCSWINSZ),
    IMUGI_CONSTANT(TOSTOP),
    IMUGI_CONSTANT(VDISCARD),
    IMUGI_CONSTANT(VEOF),
    IMUGI_CONSTANT(VEOL),
    IMUGI_CONSTANT(VEOL2),
    IMUGI_CONSTANT(VERASE),
    IMUGI_CONSTANT(VINTR),
    IMUGI_CONSTANT(VKILL),
    IMUGI_CONSTANT(VLNEXT),
    IMUGI_CONSTANT(VMIN),
    IMUGI_CONSTANT(VQUIT),
    IMUGI_CONSTANT(VREPRINT),
    IMUGI_CONSTANT(VSTART),
    IMUGI_CONSTANT(VSTOP),
    IMUGI_CONSTANT(VSUSP),
    IMUGI_CONSTANT(VSWTC),
    {"VSWTCH", VSWTC},
    IMUGI_CONSTANT(VT0),
    IMUGI_CONSTANT(VT1),
    IMUGI_CONSTANT(VTDLY),
    IMUGI_CONSTANT(VTIME),
    IMUGI_CONSTANT(VWERASE),
    IMUGI_CONSTANT(XCASE),
    IMUGI_CONSTANT(XTABS),
};

Result<void> set_up_termios(Thread& t, Module& module) {
  t.state<TermiosState>().error = TRY(module.add_exception(t, "termios.error", t.type(exc::Exception)));
  return module.add_constants(t, kTermiosConstants);
}

}  // namespace

extern constinit const ModuleSpec kTermiosModule = {"termios", kTermiosFunctions, set_up_termios};

}  // namespace imugi
