// Events on their way to the server. They go as a list, and stay in it until they are confirmed,
// since Streamlit keeps only the last of the values that are sent during a run.
let lastEventId = 0;

export class EventLog {
  unconfirmed = [];

  // Call this with each message from han_viz/ui/mounting.py.
  connect({ confirmedId }, { setStateValue }) {
    this.unconfirmed = this.unconfirmed.filter(({ id }) => id > confirmedId);
    this.setStateValue = setStateValue;
  }

  send(event) {
    lastEventId = Math.max(Date.now(), lastEventId + 1);
    this.unconfirmed = [...this.unconfirmed, { ...event, id: lastEventId }];
    this.setStateValue("log", this.unconfirmed);
  }
}
